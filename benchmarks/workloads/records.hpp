#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

// A million small records, for the rows that save and load plain values.

namespace bench::values {

struct record {
    std::uint32_t id;
    std::array<float, 3> position;
    std::string name;
    std::vector<std::uint16_t> tags;

    bool operator==(const record&) const = default;
};

inline std::vector<record> make_records() {
    std::mt19937 random{1};
    std::vector<record> all(1'000'000);
    for (record& each : all) {
        each.id = static_cast<std::uint32_t>(random());
        for (float& part : each.position) {
            part = static_cast<float>(random() % 1000);
        }
        each.name.assign(8 + (random() % 13), static_cast<char>('a' + (random() % 26)));
        each.tags.assign(2 + (random() % 5), static_cast<std::uint16_t>(random()));
    }
    return all;
}

} // namespace bench::values
