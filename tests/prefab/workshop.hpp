#pragma once

// Classes that hold their children in every kind of container, and a folder with its cache.

#include "support/no_leaks.hpp"
#include "support/results.hpp"
#include "support/texts.hpp"

#include <keel/json.hpp>
#include <keel/keel.hpp>

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

namespace workshop {

class Part;
using part = keel::ref<Part>;

enum class Side { left, right };
enum class Marks : std::uint8_t { none = 0, seen = 1, oiled = 2, sold = 4 };

struct Socket {
    int size = 0;
    part plug;
};

struct PartData {
    std::string name;
    int weight = 1;
    float length = 1;
    std::uint64_t serial = 0;
    char letter = 'a';
    Marks marks = Marks::none;
    std::u16string label;
    std::optional<std::optional<int>> guess;
    std::variant<std::monostate, int, std::string, std::vector<int>> note;
    std::tuple<bool, double, std::string> triple;
    std::map<int, int> prices;
    std::map<double, int> curve;
    std::multimap<int, int> counts;
    std::multiset<int> sizes;
    std::unordered_map<Side, std::set<std::int8_t>> holes;
    std::vector<bool> bits;

    std::deque<part> children;
    std::map<std::string, part> by_name;
    std::map<int, std::vector<part>> shelves;
    std::optional<part> spare;
    std::variant<int, part, Socket> mount;
    std::array<Socket, 2> sockets;
    std::vector<Socket> rack;
    std::unique_ptr<Socket> extra;
    keel::shared_array<part> bundle;
    keel::weak<Part> target;
};

class Part : public keel::object<Part, PartData> {};

struct PaintData {
    std::string paint;
};
class Painted : public keel::facet<Painted, PaintData> {};

/// It has a facet, a property, and a child that its constructor makes.
class Motor : public keel::object<Motor, Part, Painted> {
public:
    part rotor = keel::make<Part>();

    [[nodiscard]] const std::vector<part>& gears() const { return gears_; }
    void set_gears(std::vector<part> gears) { gears_ = std::move(gears); }

    friend constexpr auto describe(keel::tag<Motor>) {
        return keel::members(keel::member<&Motor::rotor>(),
                             keel::property<&Motor::gears, &Motor::set_gears>("gears"));
    }

private:
    std::vector<part> gears_;
};

/// Its setters change the values that they are given.
class Dial : public keel::object<Dial, Part> {
public:
    [[nodiscard]] float degrees() const { return radians_ * 57.29578F; }
    void set_degrees(float degrees) { radians_ = degrees * 0.0174533F; }
    [[nodiscard]] int most() const { return most_; }
    void set_most(int most) { most_ = most, level_ = std::min(level_, most); }
    [[nodiscard]] int level() const { return level_; }
    void set_level(int level) { level_ = std::min(level, most_); }

    friend constexpr auto describe(keel::tag<Dial>) {
        return keel::members(keel::property<&Dial::degrees, &Dial::set_degrees>("degrees"),
                             keel::property<&Dial::most, &Dial::set_most>("most"),
                             keel::property<&Dial::level, &Dial::set_level>("level"));
    }

private:
    float radians_ = 0;
    int most_ = 100;
    int level_ = 0;
};

const keel::catalog& types();

/// A part whose id is its name.
template <class T = Part>
keel::ref<T> make_part(const std::string& name, std::deque<part> children = {}) {
    keel::ref<T> made = keel::make<T>();
    made->name = name;
    made->children = std::move(children);
    keel::set_persistent_id(*made, name);
    return made;
}

/// A text that is equal for graphs with the same values and handles, whatever their ids.
std::string state_of(const part& root);

/// The overrides of an instance, as text.
std::string overrides_of(const part& instance);

/// A folder, and a cache that reads from it. A file whose key ends with `.json` is text.
class project {
public:
    project();

    void save(const std::string& key, const part& root);
    part load(const std::string& key, keel::load_report* report = nullptr);
    part instantiate(const std::string& key);

    /// Loads a file, changes it, saves it and reloads its key.
    void edit(const std::string& key, const std::function<void(const part&)>& change);

    /// What a save and a load give.
    part reopened(const part& root, const std::string& key = "reopened.json");

    support::no_leaks leaks;
    support::text_folder folder;
    keel::asset_cache assets;
};

} // namespace workshop
