// error: keel: create objects with keel::make<T>()
#include <keel/object.hpp>

class Node : public keel::object<Node> {};

Node* const node = new Node;
