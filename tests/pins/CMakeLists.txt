abibot_test(pins abibot::pins abibot::text)
