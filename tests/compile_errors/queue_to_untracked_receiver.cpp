// error: keel: keel cannot see this target's end
#include <keel/signal.hpp>

struct Hud {
    void show() {}
};

void mistake(keel::queue& inbox, Hud& hud) {
    inbox.post<&Hud::show>(hud);
}
