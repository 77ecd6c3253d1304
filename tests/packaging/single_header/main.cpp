// Uses bodies from each of the headers.

#include <keel/imgui.hpp>
#include <keel/json.hpp>
#include <keel/keel.hpp>
#include <keel/lua.hpp>
#include <keel/zstd.hpp>

#include <vector>

keel::compression method = keel::zstd();

void link_adapters(lua_State* state, const keel::catalog& types, const keel::cursor& item) {
    keel::lua::open(state, types);
    keel::imgui::inspect(item);
}

int main() {
    const keel::catalog types;
    const std::vector<int> numbers{1, 2, 3};
    const auto text = keel::to_json(types, numbers).value();
    return keel::from_json<std::vector<int>>(types, text).value() == numbers ? 0 : 1;
}
