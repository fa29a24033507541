abibot_test(service abibot::config abibot::service abibot::system abibot::text)
