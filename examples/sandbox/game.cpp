#include "game.hpp"

#include <algorithm>
#include <cstddef>
#include <set>

const keel::catalog types{keel::registry<game_types, keel::flow::types>{}};

bool Thing::covers(Vec2 point, float margin) const {
    const Vec2 offset = point - centre();
    return std::abs(offset.x) < (width / 2) + margin && std::abs(offset.y) < (height / 2) + margin;
}

std::vector<keel::ref<Thing>> Thing::things() {
    std::vector<keel::ref<Thing>> found;
    std::vector<Thing*> waiting{this};
    std::set<const Thing*> seen{this}; // a file may list a thing twice, or inside itself
    while (!waiting.empty()) {
        const Thing& parent = *found.emplace_back(waiting.back());
        waiting.pop_back();
        for (auto child = parent.children.rbegin(); child != parent.children.rend(); ++child) {
            if (*child && seen.insert(child->get()).second) {
                (*child)->origin = parent.centre();
                waiting.push_back(child->get());
            }
        }
    }
    return found;
}

void Thing::remove(const Thing& inner) {
    for (const keel::ref<Thing>& parent : things()) {
        std::erase_if(parent->children, [&](const auto& child) { return child.get() == &inner; });
    }
}

void Door::update(const Step& step) {
    gap = std::clamp(gap + ((is_open ? speed : -speed) * step.seconds), 0.0F, 1.0F);
}

void Lever::update(const Step& step) {
    if (step.input.uses && covers(step.player.centre(), 1)) {
        pull();
    }
}

void Plate::update(const Step& step) {
    if (covers(step.player.centre()) != is_down) {
        is_down = !is_down;
        (is_down ? pressed : released)();
    }
}

void Gem::update(const Step& step) {
    if (!is_taken && covers(step.player.centre(), 0.2F)) {
        is_taken = true;
        ++step.player.gems;
        step.player.collected();
    }
}

void Actor::update(const Step& step) {
    const Vec2 stride = heading * (speed * step.seconds / std::max(length(heading), 1e-6F));
    const std::vector<keel::ref<Thing>> things = step.room.things();
    // One axis at a time, to slide along walls. A door that closes on the actor lets it out.
    for (const Vec2 move : {Vec2{stride.x, 0}, Vec2{0, stride.y}}) {
        const auto blocks = [&](const keel::ref<Thing>& other) {
            return other->is_solid() && other->covers(centre() + move, width / 2) &&
                   !other->covers(centre(), width / 2);
        };
        if (std::ranges::none_of(things, blocks)) {
            position = position + move;
        }
    }
}

void Player::go_home() {
    if (const keel::ref<Thing> place = home.lock()) {
        position = position + offset_to(*place);
    }
}

void Player::update(const Step& step) {
    heading = step.input.direction;
    Actor::update(step);
}

void Guard::update(const Step& step) {
    Actor::update(step);
    if (covers(step.player.centre(), 0.2F)) {
        caught();
    }
}

bool Room::is_clear_between(const Thing& one, const Thing& other) {
    constexpr int samples = 32;
    for (const keel::ref<Thing>& thing : things()) {
        for (int sample = 0; thing->is_solid() && sample != samples; ++sample) {
            const float part = static_cast<float>(sample) / samples;
            if (thing->covers(one.centre() + (one.offset_to(other) * part))) {
                return false;
            }
        }
    }
    return true;
}
