abibot_test(recipe abibot::recipe abibot::text)
