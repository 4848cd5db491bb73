# A made-up plan. `brain canvas create examples/canvas.yaml` turns it into a canvas.
name: Second shop
nodes:
  - {key: q, type: heading-text, title: "Open a second shop?"}
  - {key: station, group: Sites, title: Station Road, content: "2,400 people pass before nine. 38 m², with no room for an oven."}
  - {key: mill, group: Sites, title: The Old Mill, content: "Quiet on weekdays and full at weekends. 90 m², with a flue in place."}
  - {key: van, group: Sites, title: A market van, content: "Three markets a week. No lease, and no trade in the rain."}
  - key: station-costs
    group: Monthly figures
    title: Station Road
    rows: [[item, eur], [sales, 14200], [rent, -2600], [staff and goods, -9100], [margin, {value: 2500, background: "#98D8C8"}]]
  - key: mill-costs
    group: Monthly figures
    title: The Old Mill
    rows: [[item, eur], [sales, 11800], [rent, -1500], [staff and goods, -9400], [margin, 900]]
  - {key: trial, type: post-it, title: Try it in May, content: "Hire a van for four Saturdays before buying one."}
  - {key: choice, type: memo, group: Decision, title: Take Station Road, content: "It pays from the first month, and the present oven can bake for both shops."}
  - {key: ask, type: post-it, group: Decision, title: Ask the landlord, content: "Is there a break clause after two years?"}
connections:
  - {from: q, to: station}
  - {from: q, to: mill}
  - {from: q, to: van}
  - {from: station, to: station-costs}
  - {from: mill, to: mill-costs}
  - {from: van, to: trial}
  - {from: station-costs, to: choice, label: best}
  - {from: mill-costs, to: choice, type: normal}
