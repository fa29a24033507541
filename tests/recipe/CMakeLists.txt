abibot_test(recipe abibot::recipe abibot::formats abibot::text)
