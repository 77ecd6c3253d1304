// error: keel: a queue must know what to copy
#include <keel/signal.hpp>

void mistake(keel::queue& inbox, keel::signal<float>& opened) {
    opened.connect(inbox.defer([](auto) {}));
}
