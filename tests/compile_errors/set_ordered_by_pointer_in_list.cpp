// error: keel: a load could not restore this container's order
#include <keel/stream.hpp>

#include <optional>
#include <set>
#include <vector>

using Ranking = std::set<int, bool (*)(int, int)>;

const auto saved = keel::to_bytes({}, std::vector<std::optional<Ranking>>{});
