#include <ferry/ferry.h>

extern "C" {

void* ferry_agent_new(const char* name) {
  ferry::Options options;
  options.use_thread = true;
  return new ferry::Agent(name, options);
}

int ferry_agent_send(void* agent, void* regions, const char* peer) {
  return static_cast<ferry::Agent*>(agent)->send(*static_cast<ferry::RegionList*>(regions), peer);
}

int ferry_agent_cancel(void* agent, const char* peer) {
  return static_cast<ferry::Agent*>(agent)->cancel(peer);
}

std::size_t ferry_region_length(void* regions, unsigned int index) {
  return (*static_cast<ferry::RegionList*>(regions))[index].length;
}

void ferry_regions_add(void* regions, std::uintptr_t address, std::size_t length) {
  static_cast<ferry::RegionList*>(regions)->add({address, length});
}
}
