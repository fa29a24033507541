abibot_test(recipe abibot::builds abibot::recipe abibot::shell abibot::sources abibot::text)
