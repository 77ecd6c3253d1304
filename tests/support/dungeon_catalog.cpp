#include "support/dungeon.hpp"
#include "support/random_dungeon.hpp"
#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <algorithm>

namespace dungeon {

const keel::catalog& types() {
    static const keel::catalog catalog{keel::registry<Entity, Lamp, Chest, Hero>{}};
    return catalog;
}

std::string bytes_of(const keel::ref<Entity>& root) {
    return support::hex_of(
        support::value_of(keel::to_bytes(types(), root, {.ids = keel::ids::all})));
}

std::string state_of(const keel::ref<Entity>& root) {
    const keel::ref<Entity> copy = copy_of(root);
    std::string state =
        support::hex_of(support::value_of(keel::to_bytes(types(), copy, {.ids = keel::ids::none})));
    for (const Entity* const each : all_of(*copy)) {
        state.append(keel::persistent_id(*each)).append(" ");
    }
    return state;
}

keel::ref<Entity> copy_of(const keel::ref<Entity>& root) {
    return support::value_of(keel::from_bytes<keel::ref<Entity>>(
        types(), support::value_of(keel::to_bytes(types(), root, {.ids = keel::ids::all}))));
}

std::vector<Entity*> all_of(Entity& root) {
    std::vector<Entity*> all{&root};
    const auto add = [&](const keel::ref<Entity>& each) {
        if (each && std::ranges::find(all, each.get()) == all.end()) {
            all.push_back(each.get());
        }
    };
    for (std::size_t done = 0; done < all.size();) {
        Entity* const next = all[done++];
        std::ranges::for_each(next->children, add);
        if (const Chest* const chest = keel::cast<Chest>(next)) {
            // In the order of the keys, so that a seed gives the same edits with every library.
            for (const auto& entry : std::map{chest->captives.begin(), chest->captives.end()}) {
                add(entry.second);
            }
            if (const auto* const held = std::get_if<keel::ref<Entity>>(&chest->trap)) {
                add(*held);
            }
        }
    }
    return all;
}

keel::ref<Entity> random_editor::make_graph(int edits) {
    keel::ref<Entity> root = keel::make<Entity>();
    for (int count = 0; count < edits; ++count) {
        if (count % 6 == 0) {
            root->children.push_back(make_entity());
        }
        edit(*root);
    }
    return root;
}

keel::ref<Entity> random_editor::make_entity() {
    switch (below(5)) {
    case 0:
        return keel::make<Entity>();
    case 1:
        return keel::make<Lamp>();
    case 2:
        return keel::make<Hero>();
    default:
        return keel::make<Chest>();
    }
}

template <class List, class Element>
void random_editor::edit_list(List& list, const Element& element) {
    const auto at = [&](std::size_t count) {
        return list.begin() + static_cast<std::ptrdiff_t>(below(count));
    };
    switch (list.empty() ? 0 : below(7)) {
    case 1:
        list.erase(at(list.size()));
        break;
    case 2:
        *at(list.size()) = element;
        break;
    case 3:
        std::rotate(list.begin(), at(list.size()), list.end());
        break;
    case 4:
        std::reverse(list.begin(), list.end());
        break;
    default:
        list.insert(at(list.size() + 1), element);
    }
}

void random_editor::edit_lamp(Lamp& lamp, Entity& other) {
    const Lamp* const second = keel::cast<Lamp>(&other);
    switch (below(4)) {
    case 0:
        lamp.colour = static_cast<Colour>(below(3));
        break;
    case 1:
        lamp.outline = second != nullptr ? second->outline : keel::shared_array<Vec3>{};
        break;
    case 2:
        lamp.power = place().y;
        break;
    default:
        lamp.outline = keel::shared_array<Vec3>{place(), place()};
    }
}

void random_editor::edit_chest(Chest& chest, const keel::ref<Entity>& ownable) {
    const bool clears = below(3) == 0;
    const int key = number();
    const std::string name = word();
    switch (below(14)) {
    case 0:
        return edit_list(chest.items, Item{name, key});
    case 1:
        return edit_list(chest.notches, key);
    case 2:
        return edit_list(chest.bolts, clears);
    case 3:
        chest.code[below(3)] = static_cast<std::uint8_t>(key);
        return;
    case 4:
        return clears ? void(chest.shelves.erase(name)) : void(chest.shelves[name].count = key);
    case 5:
        return clears ? void(chest.captives.erase(key)) : void(chest.captives[key] = ownable);
    case 6:
        return clears ? void(chest.runes.erase(key)) : void(chest.runes.insert(key));
    case 7:
        return clears ? chest.exit.reset() : void(chest.exit = place());
    case 8:
        return clears ? void(chest.trap = key) : void(chest.trap = place());
    case 9:
        return clears ? void(chest.trap = name) : void(chest.trap = ownable);
    case 10:
        chest.secret = clears ? nullptr : std::make_unique<Item>(Item{name, key});
        return;
    case 11:
        return clears ? void(chest.owner.first = key) : void(chest.owner.second = name);
    case 12:
        return chest.items.empty() ? void() : void(chest.items.back().count = key);
    default:
        (clears ? chest.guarded.start : chest.guarded.length) = key;
    }
}

std::vector<keel::ref<Entity>> random_editor::edit(Entity& root) {
    const std::vector<Entity*> all = all_of(root);
    const keel::ref<Entity> chosen{all[below(all.size())]};
    const keel::ref<Entity> other{all[below(all.size())]};
    const std::vector<Entity*> inside = all_of(*other);
    const bool can_own = std::ranges::find(inside, chosen.get()) == inside.end();
    const keel::ref<Entity> ownable = can_own && below(2) == 0 ? other
                                      : below(8) == 0          ? nullptr
                                                               : make_entity();
    switch (below(14)) {
    case 0:
        chosen->name = word();
        break;
    case 1:
        chosen->position = place();
        break;
    case 2:
    case 3:
        edit_list(chosen->children, ownable);
        break;
    case 4:
        chosen->target = below(4) == 0 ? nullptr : other;
        break;
    case 5:
        keel::wire<&Entity::triggered, &Entity::hit>(*chosen, *other, number());
        break;
    case 6:
        if (auto wires = keel::wires_from(*chosen); !wires.empty()) {
            wires[below(wires.size())].link.disconnect();
        }
        break;
    case 7:
        if (Entity* const owner = all[below(all.size())];
            can_own && std::erase(owner->children, other) != 0) {
            const keel::ref<Entity> left{owner};
            chosen->children.push_back(other);
            return {chosen, left};
        }
        break;
    default:
        if (Chest* const chest = keel::cast<Chest>(chosen.get())) {
            edit_chest(*chest, ownable);
        } else if (Lamp* const lamp = keel::cast<Lamp>(chosen.get())) {
            edit_lamp(*lamp, *other);
        } else if (Hero* const hero = keel::cast<Hero>(chosen.get())) {
            support::require_success(hero->set_maximum(20 + (number() * 30)));
            hero->set_health(number() * 40);
        }
    }
    return {chosen};
}

} // namespace dungeon
