#pragma once

#include <cstddef>
#include <cstdint>

namespace ferry {

struct Region {
  std::uintptr_t address;
  std::size_t length;
};

template <class T>
class List {
 public:
  List();
  virtual ~List();
  virtual T& operator[](unsigned int index);
  virtual void add(const T& item);

 private:
  T* items_;
  std::size_t count_;
};

using RegionList = List<Region>;

struct Options {
  explicit Options(bool use_thread) : use_thread(use_thread) {}

  bool use_thread;
};

class Agent {
 public:
  Agent(const char* name, const Options& options);
  ~Agent();
  int send(const RegionList& regions, const char* peer);

 private:
  struct State;
  State* state_;
};

}  // namespace ferry
