abibot_test(service abibot::service abibot::config)
