#include "portable/golden.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace instanced {

class Cart;

struct CartData {
    std::int32_t weight = 1;
    float speed = 1;
    std::map<std::string, std::vector<std::uint16_t>> marks;
    std::vector<keel::ref<Cart>> parts;
    keel::weak<Cart> beside;
};

class Cart : public keel::object<Cart, CartData> {
public:
    keel::signal<> shaken;

    void load(std::int32_t more) { weight += more; }

    friend constexpr auto describe(keel::tag<Cart>) {
        return keel::members(keel::member<&Cart::shaken>(), keel::member<&Cart::load>());
    }
};

namespace {

using namespace portable;

const keel::catalog carts{keel::registry<Cart>{}};

keel::ref<Cart> make_cart(const char* id) {
    keel::ref<Cart> made = keel::make<Cart>();
    keel::set_persistent_id(*made, id);
    return made;
}

PORTABLE_TEST("an instance is saved as its prefab's key and its overrides") {
    const auto folder = scratch_folder("instances");
    const keel::ref<Cart> prefab = make_cart("cart");
    prefab->parts = {make_cart("wheel"), make_cart("boot")};
    require_success(keel::save(carts, prefab, folder / "cart.keel", {.ids = keel::ids::all}));
    keel::asset_cache assets{carts};
    assets.mount(value_of(keel::folder::open(folder)));

    const keel::ref<Cart> cart = value_of(keel::instantiate<Cart>(assets, "cart.keel"));
    keel::set_persistent_id(*cart, "first");
    cart->speed = 0.1F;
    cart->marks["top"] = {1, 2};
    cart->parts[0]->weight = -5;
    cart->parts[1] = make_cart("lamp");
    cart->parts[1]->beside = cart->parts[0];
    keel::wire<&Cart::shaken, &Cart::load>(*cart->parts[0], *cart, 3);

    const auto golden = reproduced_bytes("instances.keel", value_of(keel::to_bytes(carts, cart)));
    const auto loaded =
        value_of(keel::from_bytes<keel::ref<Cart>>(carts, golden, {.context = assets}));
    loaded->parts.at(0)->shaken();
    expect(keel::prefab_of(*loaded) == "cart.keel");
    expect(loaded->weight == 4);
    expect(loaded->speed == 0.1F);
    expect(loaded->marks == cart->marks);
    expect(loaded->parts.size() == 2);
    expect(keel::persistent_id(*loaded->parts.at(0)) == "first/wheel");
    expect(loaded->parts.at(0)->weight == -5);
    expect(loaded->parts.at(1)->beside.lock() == loaded->parts[0]);
}

} // namespace
} // namespace instanced
