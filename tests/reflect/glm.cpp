#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>
#include <glm/ext/quaternion_float.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

constexpr auto describe(keel::tag<glm::vec3>) {
    return keel::members(keel::member<&glm::vec3::x>(), keel::member<&glm::vec3::y>(),
                         keel::member<&glm::vec3::z>());
}

// w comes first whichever way glm was told to store it.
constexpr auto describe(keel::tag<glm::quat>) {
    return keel::members(keel::member<&glm::quat::w>(), keel::member<&glm::quat::x>(),
                         keel::member<&glm::quat::y>(), keel::member<&glm::quat::z>());
}

// Its columns are private.
constexpr auto describe(keel::tag<glm::mat4>) {
    using cells = std::array<float, 16>;
    return keel::codec([](const glm::mat4& matrix) { return std::bit_cast<cells>(matrix); },
                       [](const cells& saved) { return std::bit_cast<glm::mat4>(saved); });
}

namespace {

struct Pose {
    glm::vec3 position;
    glm::quat rotation;
    glm::mat4 world;
    std::vector<glm::vec3> path;
    std::vector<glm::quat> keys;
    keel::shared_array<glm::mat4> bones;
};

TEST_CASE("glm's types work as fields and as elements") {
    glm::mat4 matrix{2.0F};
    matrix[3][1] = 7;
    const glm::quat turn{1, 2, 3, 4};
    const Pose pose{{1, 2, 3}, turn, matrix, {{4, 5, 6}, {7, 8, 9}}, {turn, -turn}, {matrix}};
    const Pose loaded = support::reloaded(pose);
    CHECK(loaded.position == pose.position);
    CHECK(loaded.rotation == pose.rotation);
    CHECK(loaded.world == pose.world);
    CHECK(loaded.path == pose.path);
    CHECK(loaded.keys == pose.keys);
    CHECK(std::ranges::equal(loaded.bones, pose.bones));
}

TEST_CASE("a glm type is saved as a struct with the same fields would be") {
    struct Quaternion {
        float w, x, y, z;
    };
    CHECK(support::bytes_of(glm::quat{1, 2, 3, 4}) == support::bytes_of(Quaternion{1, 2, 3, 4}));
}

} // namespace
