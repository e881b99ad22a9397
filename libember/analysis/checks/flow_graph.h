// A control-flow graph whose nodes are single events, and the searches that the checks run over it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace ember::analysis {

class FlowGraph {
public:
  using Point = std::uint32_t;
  enum Direction : std::uint8_t { forward, backward };

  // Points are numbered in the order in which they are added.
  Point add_point() {
    points_.emplace_back();
    return size() - 1;
  }
  Point size() const { return static_cast<Point>(points_.size()); }

  void connect(Point from, Point to) {
    add_edge(points_[from].first_edge[forward], to);
    add_edge(points_[to].first_edge[backward], from);
  }

  // Forgets what has been reached, in constant time.
  void begin_search() { ++search_; }
  bool was_reached(Point point) const { return points_[point].reached_in == search_; }

  // Reaches what lies one or more steps from `start`, going on only through points that `passes`
  // accepts. Nothing is visited twice in one search, however many starts it has.
  void spread(Point start, Direction direction, auto passes) {
    for (pending_.assign(1, start); !pending_.empty();) {
      const Point point = pending_.back();
      pending_.pop_back();
      for (std::uint32_t edge = points_[point].first_edge[direction]; edge != 0;
           edge = edges_[edge].next) {
        const Point target = edges_[edge].target;
        if (was_reached(target)) continue;
        points_[target].reached_in = search_;
        if (passes(target)) pending_.push_back(target);
      }
    }
  }

private:
  struct PointLinks {
    std::array<std::uint32_t, 2> first_edge{};
    std::uint32_t reached_in = 0;
  };
  struct Edge {
    Point target;
    std::uint32_t next;
  };

  void add_edge(std::uint32_t& list, Point target) {
    edges_.push_back({target, list});
    list = static_cast<std::uint32_t>(edges_.size() - 1);
  }

  std::vector<PointLinks> points_;
  std::vector<Edge> edges_{1};  // Edge 0 ends a list.
  std::vector<Point> pending_;
  std::uint32_t search_ = 1;
};

}  // namespace ember::analysis
