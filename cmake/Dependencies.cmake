# What libtensel.a links against. The installed package runs this too.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(hwy 1.0.3 CONFIG REQUIRED)
