// error: keel: a task outlasts its call
#include <keel/flow/task.hpp>

#include <string>

keel::flow::task say_later(const std::string& words, std::string* heard) {
    co_await keel::flow::after(1);
    *heard = words;
}
