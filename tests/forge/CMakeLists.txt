abibot_test(forge abibot::forge abibot::render abibot::secrets abibot::text)
