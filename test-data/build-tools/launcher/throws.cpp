#include <stdexcept>
#include <string>

int length(const char *text) {
  try {
    return std::string(text).substr(3).size();
  } catch (const std::out_of_range &) {
    return -1;
  }
}
