abibot_test(jobs abibot::jobs)
