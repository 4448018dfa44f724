cmake_minimum_required(VERSION 4.4)
project(app LANGUAGES CXX)

find_package(cayley REQUIRED)

add_executable(app main.cpp)
target_link_libraries(app PRIVATE cayley::cayley)
