// error: keel: this target is a temporary
#include <keel/signal.hpp>

struct Hud {
    void show() {}
};

void mistake(keel::signal<>& opened) {
    opened.connect<&Hud::show>(keel::untracked(Hud{}));
}
