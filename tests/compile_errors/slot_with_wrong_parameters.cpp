// error: keel: this slot cannot take the signal's arguments
#include <keel/signal.hpp>

void mistake(keel::signal<float>& opened) {
    opened.connect([](const char*) {});
}
