// A character controller turns input into signals, and knows nothing of what they drive. It is
// wired to a body and a menu, saved and loaded with its wires, and then played.

#include <keel/keel.hpp>

#include <iostream>
#include <string>
#include <string_view>

namespace {

enum class Control { forward, back, left, right, mouse, escape };

struct Input {
    Control control;
    bool pressed = true;
    float heading = 0; // where the mouse points
};

class Controller : public keel::object<Controller> {
public:
    keel::signal<float> move; // 1 is forward, and -1 is back
    keel::signal<> stop_move;
    keel::signal<> turn_left;
    keel::signal<> turn_right;
    keel::signal<> stop_turn;
    keel::signal<float> turn_to;
    keel::signal<const Input&> unhandled;

    void handle(const Input& input) {
        switch (input.control) {
        case Control::forward:
            return input.pressed ? move(1) : stop_move();
        case Control::back:
            return input.pressed ? move(-1) : stop_move();
        case Control::left:
            return input.pressed ? turn_left() : stop_turn();
        case Control::right:
            return input.pressed ? turn_right() : stop_turn();
        case Control::mouse:
            return turn_to(input.heading);
        default:
            return unhandled(input);
        }
    }

    friend constexpr auto describe(keel::tag<Controller>) {
        using keel::member;
        return keel::members(member<&Controller::handle>(), member<&Controller::move>(),
                             member<&Controller::stop_move>(), member<&Controller::turn_left>(),
                             member<&Controller::turn_right>(), member<&Controller::stop_turn>(),
                             member<&Controller::turn_to>(), member<&Controller::unhandled>());
    }
};

struct BodyData {
    double speed;
    double spin;
    double heading;
};

class Body : public keel::object<Body, BodyData> {
public:
    void walk(double pace) { speed = pace; }
    void turn(double degrees_a_second) { spin = degrees_a_second; }
    void face(double degrees) { heading = degrees; }

    friend constexpr auto describe(keel::tag<Body>) {
        using keel::member;
        return keel::members(member<&Body::walk>(), member<&Body::turn>(), member<&Body::face>());
    }
};

struct MenuData {
    bool is_open;
};

class Menu : public keel::object<Menu, MenuData> {
public:
    void handle(const Input& input) {
        if (input.control == Control::escape && input.pressed) {
            is_open = !is_open;
        }
    }

    friend constexpr auto describe(keel::tag<Menu>) { return keel::member<&Menu::handle>(); }
};

struct Game {
    keel::ref<Controller> controller;
    keel::ref<Body> body;
    keel::ref<Menu> menu;
};

Game build_game(const keel::catalog& types) {
    Game game{keel::make<Controller>(), keel::make<Body>(), keel::make<Menu>()};
    Controller& controller = *game.controller;
    Body& body = *game.body;

    // A programmer's wires, which the compiler checks. A constant stands in for an argument.
    keel::wire<&Controller::move, &Body::walk>(controller, body);
    keel::wire<&Controller::stop_move, &Body::walk>(controller, body, 0);
    keel::wire<&Controller::unhandled, &Menu::handle>(controller, *game.menu);

    // A designer's, from names. Each gives a result, and value() insists that it worked.
    keel::wire(types, controller, "turn_left", body, "turn", 90).value();
    keel::wire(types, controller, "turn_right", body, "turn", -90).value();
    keel::wire(types, controller, "stop_turn", body, "turn", 0).value();
    keel::wire(types, controller, "turn_to", body, "face").value();
    return game;
}

/// Feeds one event to the controller, prints what comes of it, and says whether that was expected.
bool play(const Game& game, const Input& input, std::string_view expected) {
    game.controller->handle(input);
    const auto text = [](double number) { return keel::value(number).text(); };
    const std::string state = "speed " + text(game.body->speed) + ", spin " +
                              text(game.body->spin) + ", heading " + text(game.body->heading) +
                              (game.menu->is_open ? ", in the menu" : "");
    std::cout << keel::value(input.control) << (input.pressed ? ": " : " released: ") << state
              << '\n';
    return state == expected;
}

} // namespace

int main() {
    const keel::catalog types{keel::registry<Controller, Body, Menu>{}};
    const keel::byte_buffer saved = keel::to_bytes(types, build_game(types)).value();
    const Game game = keel::from_bytes<Game>(types, saved).value();

    const bool as_expected =
        play(game, {Control::forward}, "speed 1, spin 0, heading 0") &&
        play(game, {Control::left}, "speed 1, spin 90, heading 0") &&
        play(game, {Control::right}, "speed 1, spin -90, heading 0") &&
        play(game, {.control = Control::right, .pressed = false}, "speed 1, spin 0, heading 0") &&
        play(game, {.control = Control::mouse, .heading = 45}, "speed 1, spin 0, heading 45") &&
        play(game, {.control = Control::forward, .pressed = false},
             "speed 0, spin 0, heading 45") &&
        play(game, {Control::escape}, "speed 0, spin 0, heading 45, in the menu");
    return as_expected ? 0 : 1;
}
