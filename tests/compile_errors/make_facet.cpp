// error: keel: a facet cannot be made alone
#include <keel/object.hpp>

class Usable : public keel::facet<Usable> {};

const auto usable = keel::make<Usable>();
