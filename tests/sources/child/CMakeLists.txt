abibot_program(sandbox-child abibot::sandbox abibot::system abibot::text)
