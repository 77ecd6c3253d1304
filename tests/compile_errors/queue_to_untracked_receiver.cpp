// error: keel: a post could outlive this receiver
#include <keel/signal.hpp>

struct Hud {
    void show() {}
};

void mistake(keel::queue& inbox, Hud& hud) {
    inbox.post<&Hud::show>(hud);
}
