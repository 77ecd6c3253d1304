// error: keel: compilers spell template arguments differently
#include <keel/catalog.hpp>

template <class T>
class Box : public keel::object<Box<T>> {};

const keel::catalog types{keel::registry<Box<int>>{}};
