abibot_library(config abibot::model abibot::sandbox abibot::secrets abibot::system abibot::text abibot::version
               yaml-cpp)
abibot_embed(abibot_config catalogue config/libraries.yaml)
abibot_embed(abibot_config symptoms config/symptoms.yaml)
