abibot_library(digest OpenSSL::Crypto)
