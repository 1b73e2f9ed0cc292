import csv

with open("readings.csv") as file:
    rows = list(csv.DictReader(file))

readings = [float(row["celsius"]) for row in rows]
average = sum(readings) / len(readings)

with open("average.txt", "w") as file:
    file.write(f"{average:.1f}\n")
print(f"The average is {average:.1f} degrees.")
