abibot_test(pins abibot::config abibot::pins)
