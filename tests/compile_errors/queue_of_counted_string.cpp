// error: keel: a queue cannot tell whether the number
#include <keel/signal.hpp>

void mistake(keel::signal<const char*, int>& read, keel::queue& inbox) {
    read.connect(inbox.defer([](const char*, int) {}));
}
