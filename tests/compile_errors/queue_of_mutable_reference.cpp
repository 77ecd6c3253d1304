// error: keel: a queued slot gets copies
#include <keel/signal.hpp>

void mistake(keel::queue& inbox, keel::signal<int&>& asked) {
    asked.connect(inbox.defer([](int& answer) { answer = 1; }));
}
