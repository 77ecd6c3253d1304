// error: keel: keel cannot see this owner's end
#include <keel/signal.hpp>

struct Hud {};

void mistake(keel::signal<>& opened, Hud& hud) {
    opened.connect(hud, [] {});
}
