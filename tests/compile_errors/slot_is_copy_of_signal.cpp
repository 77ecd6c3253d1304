// error: keel: this would fire a copy of the signal
#include <keel/signal.hpp>

void mistake(keel::signal<>& first, keel::signal<>& second, keel::receiver& owner) {
    first.connect(owner, second);
}
