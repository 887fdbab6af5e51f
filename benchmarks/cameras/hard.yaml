# Low, pitched up, and 55° wide at 4:3.
height: 0.3
pitch: 10
color: {width: 160, height: 120, fx: 153.68, fy: 153.68, cx: 79.5, cy: 59.5}
