#pragma once

#include <keel/fwd.hpp>
#include <keel/object.hpp>
#include <keel/reflect.hpp>
#include <keel/signal.hpp>
#include <keel/value.hpp>
#include <keel/wire.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Classes to wire together.

namespace circuit {

struct Vec3 {
    float x, y, z;
};

enum class Tone { low, high };

constexpr auto describe(keel::tag<Tone>) {
    return keel::as_numbers; // a damaged file that loads must save again
}

/// Cannot be saved or copied into a wire.
struct Event {
    int* replies;
};

struct Percent {
    int points;
    /// Runs inside each conversion.
    static inline void (*on_conversion)() = nullptr;

    friend constexpr auto describe(keel::tag<Percent>) {
        return keel::members(keel::member<&Percent::points>(),
                             keel::conversion([](const Percent& share) {
                                 if (on_conversion != nullptr) {
                                     on_conversion();
                                 }
                                 return share.points / 100.0;
                             }));
    }
};

class Device;

struct DeviceData {
    std::string name;
    std::vector<keel::ref<Device>> parts;
};
class Device : public keel::object<Device, DeviceData> {};

class Button : public keel::object<Button, Device> {
public:
    keel::signal<> clicked;
    keel::signal<int> turned;
    keel::signal<Percent> slid;
    keel::signal<Device*> touched;
    keel::signal<Event&> asked;
    keel::signal<keel::value> sent;

    friend constexpr auto describe(keel::tag<Button>) {
        return keel::members(keel::member<&Button::clicked>(), keel::member<&Button::turned>(),
                             keel::member<&Button::slid>(), keel::member<&Button::touched>(),
                             keel::member<&Button::asked>(), keel::member<&Button::sent>(),
                             keel::renamed("pressed", "clicked"));
    }
};

class Switchable : public keel::facet<Switchable> {
public:
    virtual void toggle() = 0;

    friend constexpr auto describe(keel::tag<Switchable>) {
        return keel::member<&Switchable::toggle>();
    }
};

/// Writes down each call.
class Speaker : public keel::object<Speaker, Device, Switchable> {
public:
    /// Runs at the end of `toggle`.
    std::function<void()> on_toggle;

    void toggle() override {
        note("toggle", {});
        if (const std::function<void()> action = on_toggle) {
            action();
        }
    }

    void play(std::string_view sound, double volume) { note("play", {sound, volume}); }
    void set_level(std::uint8_t level) { note("set_level", {level}); }
    void aim(const Vec3& place, Tone tone) { note("aim", {place, tone}); }
    void follow(const Device* other) { note("follow", {other != nullptr ? other->name : "none"}); }
    void face(Device& other) { note("face", {other.name}); }
    void show(const keel::value& anything) { note("show", {anything}); }
    void answer(Event& event) const { ++*event.replies; }

    /// The calls since it was last asked.
    std::string heard() { return std::exchange(log_, {}); }

    friend constexpr auto describe(keel::tag<Speaker>) {
        return keel::members(keel::member<&Speaker::play>(), keel::member<&Speaker::set_level>(),
                             keel::member<&Speaker::aim>(), keel::member<&Speaker::follow>(),
                             keel::member<&Speaker::face>(), keel::member<&Speaker::show>(),
                             keel::member<&Speaker::answer>(),
                             keel::member<&Speaker::log_>().transient(),
                             keel::renamed("tell", "show"), keel::rest_transient);
    }

private:
    void note(std::string_view slot, const keel::compound& arguments) {
        log_ += std::string{log_.empty() ? "" : " "}.append(slot) + keel::value{arguments}.text();
    }

    std::string log_;
};

/// Wires itself up as it is made, and rings as it ends.
class Doorbell : public keel::object<Doorbell, Button> {
public:
    keel::ref<Speaker> chime = keel::make<Speaker>();
    keel::ref<Speaker> buzzer = keel::make<Speaker>();
    int clicks_at_load = -1;

    Doorbell() {
        keel::wire<&Button::clicked, &Switchable::toggle>(*this, *chime);
        keel::wire<&Button::clicked, &Switchable::toggle>(*this, *buzzer);
        keel::wire<&Button::clicked, &Button::turned>(*this, *this, 1);
    }

    ~Doorbell() override { touched(this); }

    void on_loaded() override { clicks_at_load = static_cast<int>(clicked.size()); }

    friend constexpr auto describe(keel::tag<Doorbell>) {
        return keel::members(keel::member<&Doorbell::chime>(),
                             keel::member<&Doorbell::buzzer>().transient(), keel::rest_transient);
    }
};

/// Compiled once, in tests/wire/circuit_catalog.cpp.
const keel::catalog& types();

} // namespace circuit
