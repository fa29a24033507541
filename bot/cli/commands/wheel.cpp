#include "bot/commands/wheel.hpp"

#include "bot/cli/command.hpp"

namespace abibot {

Command wheel_command() {
  return {.name = "wheel",
          .summary = "Check a wheel or binary against what it will run with, as the dynamic loader would",
          .options = {{.name = "CONSUMER",
                       .help = "A wheel, an ELF file, a folder, a requirement or docker://IMAGE",
                       .required = true},
                      {.name = "--with",
                       .value = "PROVIDER",
                       .help = "What it runs with, in any of those forms; folders are searched in order",
                       .repeated = true},
                      {.name = "--built-with",
                       .value = "PROVIDER",
                       .help = "What it was built with, to compare the layouts of types",
                       .repeated = true},
                      {.name = "--cuda",
                       .value = "VERSION",
                       .help = "The CUDA version that it runs with (default: the providers')"},
                      {.name = "--gpu",
                       .value = "ARCH",
                       .help = "A GPU that it needs code for, such as sm_90 (default: `gpus`)",
                       .repeated = true}},
          .run = [](const Arguments& arguments) {
            const ConsumerRequest request{arguments.value("CONSUMER"), arguments.values("--with"),
                                          arguments.values("--built-with"), arguments.value("--cuda"),
                                          arguments.values("--gpu")};
            return print_report(arguments, check_consumer(arguments.sources(), request));
          }};
}

}  // namespace abibot
