abibot_library(system Threads::Threads)
