abibot_test(jobs abibot::jobs abibot::sources abibot::text)
