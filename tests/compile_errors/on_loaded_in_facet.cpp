// error: keel: on_loaded runs only on objects
#include <keel/catalog.hpp>

class Usable : public keel::facet<Usable> {
public:
    void on_loaded();
};

const keel::catalog types{keel::registry<Usable>{}};
