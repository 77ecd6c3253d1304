// error: keel: several slots cannot each move from one argument
#include <keel/signal.hpp>

keel::signal<int&&> moved;
