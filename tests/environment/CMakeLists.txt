abibot_test(environment abibot::compare abibot::digest abibot::environment abibot::model abibot::rules abibot::solve
            abibot::system abibot::text abibot::wheel)
add_dependencies(test-environment abibot-parse)
