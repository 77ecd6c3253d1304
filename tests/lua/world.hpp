#pragma once

#include <keel/keel.hpp>
#include <keel/lua.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// Classes with every kind of member that a script can reach, and a Lua state that has them.

namespace world {

struct Vec3 {
    float x = 0, y = 0, z = 1;
};

struct Sphere {
    float radius = 1;
};

struct Ball {
    float radius = 2;
};

struct Item {
    std::string name;
    Vec3 place;
};

struct Tree {
    int size = 0;
    std::vector<Tree> branches;
};

struct Sound {};

enum class Mode { idle, busy };

enum class Access : std::uint8_t { read = 1, write = 2, run = 4 };

constexpr auto describe(keel::tag<Access>) {
    return keel::as_flags;
}

/// keel cannot look into it.
class Token {
public:
    explicit Token(int secret) : secret_(secret) {}
    [[nodiscard]] int secret() const { return secret_; }

private:
    int secret_;
};

struct Pane {
    int serial = 0;
    int width = 0;
    int texture = 0;

    friend constexpr auto describe(keel::tag<Pane>) {
        return keel::members(keel::member<&Pane::serial>().with(keel::read_only),
                             keel::member<&Pane::width>(),
                             keel::member<&Pane::texture>().transient());
    }
};

/// keel can neither look into it nor copy it.
class Frame {
    [[maybe_unused]] std::unique_ptr<int> parts_;
};

class Door;

struct ThingData {
    std::string name = "thing";
};
class Thing : public keel::object<Thing, ThingData> {};

class Lit : public keel::facet<Lit> {
public:
    int lumens = 100;

    friend constexpr auto describe(keel::tag<Lit>) { return keel::member<&Lit::lumens>(); }
};

struct DoorData {
    bool is_locked = false;
    int count = 0;
    std::int64_t large = 0;
    std::uint64_t hash = 0;
    std::uint8_t level = 0;
    double weight = 0;
    Mode mode = Mode::idle;
    Access access = Access::read;
    Vec3 position;
    std::optional<Vec3> goal;
    std::variant<int, Vec3, Sphere, Ball> shape;
    std::pair<int, std::string> pair;
    std::array<int, 2> corners{};
    std::vector<int> numbers;
    std::vector<bool> lamps;
    std::list<int> chain;
    std::vector<Item> items;
    std::map<std::string, int> stock;
    std::map<int, Item> slots;
    std::multimap<int, std::string> notes;
    std::set<std::string> tags;
    Tree tree;
    keel::asset<Sound> creak;
    std::vector<keel::ref<Door>> partners;
    keel::ref<Thing> key;
    keel::weak<Door> twin;
    keel::ref<const Door> model;
};

class Door : public keel::object<Door, Thing, Lit, DoorData> {
public:
    keel::signal<float> opened;
    keel::signal<const Vec3&, Door*, std::string> moved;
    keel::signal<Door*> ending;
    std::vector<std::string> changes;

    Door() = default;
    Door(const Door&) = delete;
    Door& operator=(const Door&) = delete;
    ~Door() override { ending(this); }

    void on_changed(std::string_view field) override {
        if (changes.size() < 8) {
            changes.emplace_back(field);
        }
    }

    float open(float seconds) {
        opened(speed_ * seconds);
        return speed_ * seconds;
    }

    void move_to(const Vec3& place) { position = place; }
    void adopt(Door& other) { partners.emplace_back(&other); }
    void join(Door& other) { other.partners.emplace_back(this); }
    [[nodiscard]] Vec3 centre() const { return position; }
    [[nodiscard]] std::map<int, Item> all_slots() const { return slots; }
    [[nodiscard]] Token token() const { return Token{count}; }
    [[nodiscard]] int redeem(Token given) const { return given.secret(); }
    [[nodiscard]] std::string show(const keel::value& given) const { return given.text(); }
    [[nodiscard]] int scaled(int number, std::optional<int> by) const {
        return number * by.value_or(2);
    }

    [[nodiscard]] keel::result<int> unlock(int code) const {
        if (code != 7) {
            return keel::error{keel::errc::bad_value, "wrong code"};
        }
        return code;
    }

    void jam([[maybe_unused]] const std::string& reason) const {
#if defined(__cpp_exceptions)
        throw std::runtime_error{reason};
#endif
    }

    [[nodiscard]] Vec3 pivot() const { return pivot_; }
    keel::result<void> set_pivot(Vec3 place) {
        if (place.y < 0) {
            return keel::error{keel::errc::bad_value, "that is under the floor"};
        }
        pivot_ = place;
        return {};
    }

    friend constexpr auto describe(keel::tag<Door>) {
        using keel::member;
        return keel::members(
            member<&Door::speed_>("Degrees a second").range(0, 360),
            member<&Door::serial_>().with(keel::read_only),
            keel::property<&Door::pivot, &Door::set_pivot>("pivot"), member<&Door::opened>(),
            member<&Door::moved>(), member<&Door::ending>(), member<&Door::open>(),
            member<&Door::move_to>(), member<&Door::adopt>(), member<&Door::join>(),
            member<&Door::centre>(), member<&Door::all_slots>(), member<&Door::token>(),
            member<&Door::redeem>(), member<&Door::show>(), member<&Door::scaled>(),
            member<&Door::unlock>(), member<&Door::jam>(), member<&Door::changes>().transient());
    }

private:
    float speed_ = 90;
    int serial_ = 42;
    Vec3 pivot_;
};

namespace other {

struct Vec3 {
    double length = 0;

    friend constexpr auto describe(keel::tag<Vec3>) { return keel::named("string"); }
};

} // namespace other

/// Its names and comments mean something in Lua, in its annotations or in Markdown.
template <class T>
class Odd : public keel::object<Odd<T>> {
public:
    T connect = 1;
    T end = 2;
    T hidden = 3;
    T dotted = 4;
    other::Vec3 offset;

    friend constexpr auto describe(keel::tag<Odd>) {
        return keel::members(
            keel::named("game::Odd<\"int\">"), keel::comment("First\n@class Evil\r]] os.exit() --"),
            keel::member<&Odd::connect>("[link](x) <b>"), keel::member<&Odd::end>(),
            keel::member<&Odd::hidden>().named("private"),
            keel::member<&Odd::dotted>().named("a.b c"), keel::member<&Odd::offset>());
    }
};

/// Is only in `extra_types`.
struct GateData {
    int bars = 5;
    std::vector<Pane> panes;
    keel::signal<int, const Frame&> framed;
    keel::signal<int, const std::vector<Token>&> paid;
};

class Gate : public keel::object<Gate, Thing, GateData> {
public:
    [[nodiscard]] const std::vector<Vec3>& posts() const { return posts_; }
    void set_posts(std::vector<Vec3> given) {
        posts_ = std::move(given);
        std::sort(posts_.begin(), posts_.end(),
                  [](const Vec3& left, const Vec3& right) { return left.x < right.x; });
    }

    friend constexpr auto describe(keel::tag<Gate>) {
        return keel::property<&Gate::posts, &Gate::set_posts>("posts");
    }

private:
    std::vector<Vec3> posts_;
};

const keel::catalog& types();
const keel::catalog& extra_types();

/// A Lua state with all standard libraries, whose global `door` is a Door. It fails a test that
/// leaves objects alive, or that leaves a reported error unread.
///
/// Scripts have `fails(text, function)`, which checks that the function's error has the text, and
/// `collect()`, which frees all that can be freed.
class scripted {
public:
    explicit scripted(const keel::catalog& classes = types(), keel::lua::options settings = {});
    scripted(const scripted&) = delete;
    scripted& operator=(const scripted&) = delete;
    ~scripted();

    /// The script's error, or empty.
    [[nodiscard]] std::string error_of(std::string_view script) const;

    /// Checks that the script has no error.
    void run(std::string_view script) const;

    /// The errors that were reported since the last call, a line each.
    std::string take_reports() { return std::exchange(reports_, {}); }

    [[nodiscard]] std::size_t alive() const { return keel::live_objects() - before_; }

    void close();

private:
    std::size_t before_ = keel::live_objects();
    std::string reports_;

public:
    lua_State* state;
    keel::ref<Door> door = keel::make<Door>();
};

inline bool has(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

} // namespace world
