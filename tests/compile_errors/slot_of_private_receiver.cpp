// error: keel: this class's keel::receiver base is private
#include <keel/signal.hpp>

class Hud : keel::receiver {
public:
    void show() {}
};

void mistake(keel::signal<>& opened, Hud& hud) {
    opened.connect<&Hud::show>(hud);
}
