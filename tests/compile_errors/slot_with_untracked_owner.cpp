// error: keel: keel cannot see this target's end
#include <keel/signal.hpp>

struct Hud {};

void mistake(keel::signal<>& opened, Hud& hud) {
    opened.connect(hud, [] {});
}
