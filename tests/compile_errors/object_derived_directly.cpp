// error: keel: this class derives from a keel object directly
#include <keel/object.hpp>

class Enemy : public keel::object<Enemy> {};
class Boss : public Enemy {};

const auto boss = keel::make<Boss>();
