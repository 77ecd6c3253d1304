#include "portable/golden.hpp"

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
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

/// Each load changes it: its setter adds a rounding error, and its hook writes saved fields.
class Engine : public keel::object<Engine, Cart> {
public:
    [[nodiscard]] float angle() const { return angle_; }
    /// The sum is exact for the angles that the tests use, so it is the same on every target.
    void set_angle(float angle) { angle_ = angle + 0x1p-20F; }

    void on_loaded() override {
        if (parts.size() > 1) { // a stream or a patch has brought what this hook adds
            return;
        }
        weight *= 2;
        Cart& tender = *parts.emplace_back(keel::make<Cart>());
        keel::set_persistent_id(tender, "tender");
        keel::wire<&Cart::shaken, &Cart::load>(*this, *parts[0], 10);
    }

    friend constexpr auto describe(keel::tag<Engine>) {
        return keel::property<&Engine::angle, &Engine::set_angle>("angle");
    }

private:
    float angle_ = 1;
};

namespace {

using namespace portable;

const keel::catalog carts{keel::registry<Cart, Engine>{}};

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

using engine = keel::ref<Engine>;

/// The prefab's file. Its second release changes each number.
keel::byte_buffer engine_file(bool is_updated) {
    const engine made = keel::make<Engine>();
    keel::set_persistent_id(*made, "engine");
    made->parts = {make_cart("wheel")};
    made->weight = is_updated ? 50 : 3;
    made->speed = is_updated ? 60.0F : 4.0F;
    made->set_angle(is_updated ? 2.0F : 1.0F);
    return value_of(keel::to_bytes(carts, made, {.ids = keel::ids::all}));
}

void mount_engine(keel::asset_cache& assets, std::span<const std::byte> file) {
    keel::memory_folder files;
    require_success(files.write("engine.keel", file));
    assets.mount(std::move(files));
}

engine saved_and_loaded(const engine& instance, keel::asset_cache& assets) {
    const keel::byte_buffer saved = value_of(keel::to_bytes(carts, instance));
    return value_of(keel::from_bytes<engine>(carts, saved, {.context = assets}));
}

/// The instances in the golden patch and stream, which were made from `original`. They are read
/// without a cache, so each has only the prefab and the notes that its file contains.
std::vector<engine> stored_copies(const engine& original) {
    std::vector<engine> copies;
    const keel::snapshot empty = value_of(keel::take_snapshot(carts, copies));
    const keel::patch made = value_of(keel::diff(empty, std::vector{original}));
    const keel::patch stored = value_of(only_read<keel::patch>("patch_hooks.keel", made));
    require_success(keel::apply(carts, stored, copies));

    keel::memory_pipe sent;
    require_success(keel::writer{carts, sent}.write(original));
    keel::memory_pipe arrived;
    require_success(arrived.write(golden_bytes("stream_hooks.keel", sent.bytes())));
    copies.push_back(value_of(keel::reader{carts, arrived}.read<engine>()));
    return copies;
}

PORTABLE_TEST("a stream and a patch carry what an instance's setters and hooks have changed") {
    keel::asset_cache assets{carts};
    mount_engine(assets, reproduced_bytes("engine.keel", engine_file(false)));
    const engine built = value_of(keel::instantiate<Engine>(assets, "engine.keel"));
    keel::set_persistent_id(*built, "first");
    built->weight = 7;
    require_success(keel::pin(carts, *built, "speed"));
    // In this load, the hook overwrites the override of the weight.
    const std::vector<engine> copies = stored_copies(saved_and_loaded(built, assets));
    expect(copies.size() == 2);

    keel::asset_cache updated{carts};
    mount_engine(updated, engine_file(true));
    for (const engine& copy : copies) {
        expect(keel::prefab_of(*copy) == "engine.keel");
        expect(copy->weight == 14 && copy->speed == 4 && copy->angle() == 1 + 0x4p-20F);
        expect(copy->parts.size() == 2 && keel::persistent_id(*copy->parts.at(1)) == "tender");
        expect(keel::wires_from(*copy).size() == 1);
        expect(value_of(keel::overridden_paths(carts, *copy)) ==
               std::vector<std::string>{"weight", "speed"});

        // A save has the user's 7 and the pin, and nothing that the hook or the setter wrote.
        const engine next = saved_and_loaded(copy, updated);
        expect(next->weight == 14 && next->speed == 4 && next->angle() == 2 + 0x3p-20F);
        expect(next->parts.size() == 2 && keel::wires_from(*next).size() == 1);
        next->shaken();
        expect(next->parts.at(0)->weight == 11);
    }
}

} // namespace
} // namespace instanced
