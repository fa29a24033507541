abibot_test(jobs abibot::jobs abibot::text)
