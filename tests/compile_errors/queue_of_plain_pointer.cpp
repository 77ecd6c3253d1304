// error: keel: a queued call could outlive what this argument points to
#include <keel/signal.hpp>

void mistake(keel::signal<int*>& asked, keel::queue& inbox) {
    asked.connect(inbox.defer([](int*) {}));
}
