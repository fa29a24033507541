abibot_program(sandbox-child abibot::support)
